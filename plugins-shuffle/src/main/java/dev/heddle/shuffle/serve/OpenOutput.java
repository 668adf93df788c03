package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Index;

/** A map's output, ready to be served. Whoever is given one releases its file. */
record OpenOutput(SharedFile file, Index index) {}
