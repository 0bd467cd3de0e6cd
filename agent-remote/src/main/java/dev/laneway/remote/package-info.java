/** Agent runtimes for servers that speak A2A or AG-UI. */
@NullMarked
package dev.laneway.remote;

import org.jspecify.annotations.NullMarked;
