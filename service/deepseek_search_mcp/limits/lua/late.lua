-- A request has yet to leave, or left well after its admission, behind a TLS handshake say: pacing counts it from now.
pace(parse(ARGV[4]), now)
return 0
