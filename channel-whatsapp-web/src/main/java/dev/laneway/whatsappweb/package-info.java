/**
 * The WhatsApp Web channel: a linked device of an ordinary account, through a Node.js sidecar that
 * runs Baileys. The sidecar's {@code rpc.ts} and {@code main.ts} declare the protocol.
 */
@NullMarked
package dev.laneway.whatsappweb;

import org.jspecify.annotations.NullMarked;
