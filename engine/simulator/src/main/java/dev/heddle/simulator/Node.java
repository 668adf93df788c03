package dev.heddle.simulator;

/**
 * A simulated machine.
 *
 * @param gpuModel empty if it has no GPU, or the model is unknown
 */
record Node(String name, Size size, String gpuModel) {}
