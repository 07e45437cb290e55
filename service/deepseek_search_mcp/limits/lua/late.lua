-- Makes pacing count a request from now, because it was delayed after its admission, for example by a TLS handshake.
pace(parse(args.call), now)
return 0
