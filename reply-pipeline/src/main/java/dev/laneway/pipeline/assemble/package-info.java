/**
 * Aggregates split pastes, albums and bursts into message groups, and downloads their attachments.
 */
@NullMarked
package dev.laneway.pipeline.assemble;

import org.jspecify.annotations.NullMarked;
