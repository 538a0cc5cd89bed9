"""What each command does: open the inputs, run a stream, publish the outputs."""
