package dev.laneway.server;

/** The parameter type of an RPC method that takes no parameters. */
record NoParams() {}
