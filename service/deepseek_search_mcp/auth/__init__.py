"""Who may call: profiles, their tokens, and the files that hold them."""
