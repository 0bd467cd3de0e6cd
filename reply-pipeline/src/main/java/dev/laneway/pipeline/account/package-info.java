/** The connected channel accounts and their state. */
@NullMarked
package dev.laneway.pipeline.account;

import org.jspecify.annotations.NullMarked;
