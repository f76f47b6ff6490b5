"""`robot-gb ros controller` and `robot-gb ros sim`: from a launch file to a ROS node."""
