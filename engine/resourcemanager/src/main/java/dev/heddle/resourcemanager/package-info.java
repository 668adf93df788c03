/** Internal: the ResourceManager, which is the scheduler core and the agents round it. */
@NullMarked
package dev.heddle.resourcemanager;

import org.jspecify.annotations.NullMarked;
