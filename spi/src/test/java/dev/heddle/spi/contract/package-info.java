/** Tests that plugin authors inherit. They ship as the SPI's test jar. */
@NullMarked
package dev.heddle.spi.contract;

import org.jspecify.annotations.NullMarked;
