"""What the audio detectors see of a stream."""
