/**
 * Client authentication: the shared secret, login codes, browser tokens, invitations and device
 * signatures.
 */
@NullMarked
package dev.laneway.server.auth;

import org.jspecify.annotations.NullMarked;
