"""The parts of `crowdcode plan`: its request, its report and its plot."""
