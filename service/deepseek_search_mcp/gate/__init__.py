"""HTTP: everything that is checked before the SDK sees a request, and every reply's headers."""
