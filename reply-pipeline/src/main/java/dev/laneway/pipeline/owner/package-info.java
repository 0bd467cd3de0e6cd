/** Requests that owners decide in their private chats: approvals and pairing. */
@NullMarked
package dev.laneway.pipeline.owner;

import org.jspecify.annotations.NullMarked;
