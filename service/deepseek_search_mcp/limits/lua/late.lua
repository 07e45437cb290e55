-- Makes pacing count a request from now, because it was delayed after its admission, for example by a TLS handshake.
pace(parse(ARGV[4]), now)
return 0
