/**
 * The WhatsApp channel: a business number on Meta's Cloud API, with inbound messages from a signed
 * webhook.
 */
@NullMarked
package dev.laneway.whatsapp;

import org.jspecify.annotations.NullMarked;
