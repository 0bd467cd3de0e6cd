/** The storage interfaces. Every method can throw {@link dev.laneway.store.api.StoreException}. */
@NullMarked
package dev.laneway.store.api;

import org.jspecify.annotations.NullMarked;
