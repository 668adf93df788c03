/**
 * The ids, requests and reports of the client API. All are immutable. Those that may gain fields
 * are made by a builder or a factory method, and enums may gain constants.
 */
@NullMarked
package dev.heddle.protocol;

import org.jspecify.annotations.NullMarked;
