/** The stored records of messages, jobs and tasks. */
@NullMarked
package dev.laneway.store.model;

import org.jspecify.annotations.NullMarked;
