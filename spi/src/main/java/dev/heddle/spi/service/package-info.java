/** Auxiliary services, which live in a NodeManager and outlive containers. */
@NullMarked
package dev.heddle.spi.service;

import org.jspecify.annotations.NullMarked;
