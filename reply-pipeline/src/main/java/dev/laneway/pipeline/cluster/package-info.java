/**
 * Several gateways on one database, acting as one.
 *
 * <p>The database does all the coordination. A node owns a session, or sends for an account, while
 * it holds that advisory lock. The locks belong to its write connection, which the server closes
 * when the node dies or stalls. A request for a session that another node owns is stored as a
 * forwarded request. A session that only waits for a permit has no owner: it is in the lane's
 * shared queue, from which any node with a free permit takes it. Notifications make this prompt,
 * and periodic polling makes it reliable. Sessions use the same dispatcher and recovery as on a
 * single node.
 */
@NullMarked
package dev.laneway.pipeline.cluster;

import org.jspecify.annotations.NullMarked;
