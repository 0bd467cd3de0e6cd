/**
 * The pipeline's storage on SQL. {@link dev.laneway.store.SqlStore} is the entry point. Each table
 * is written once, in SQL that SQLite and PostgreSQL share; what differs is behind {@code
 * Database}.
 */
@NullMarked
package dev.laneway.store;

import org.jspecify.annotations.NullMarked;
