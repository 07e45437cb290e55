-- A request left well after its admission, behind a TLS handshake say: pacing counts it from now.
pace(parse(ARGV[4]), now)
return 0
