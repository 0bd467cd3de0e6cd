/**
 * The Guice modules that build the pipeline. Install {@code PipelineModule} and one node module.
 */
@NullMarked
package dev.laneway.pipeline.api.guice;

import org.jspecify.annotations.NullMarked;
