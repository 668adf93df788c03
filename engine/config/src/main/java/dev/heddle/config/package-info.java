/**
 * Typed settings from Hadoop-style XML, and plugin loading. Start at {@link
 * dev.heddle.config.Config}. Internal: it may change in any release.
 */
@NullMarked
package dev.heddle.config;

import org.jspecify.annotations.NullMarked;
