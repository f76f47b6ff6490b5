from robot_gb.exports.rosbag import write_bag as write_bag
from robot_gb.exports.rosbag import write_mcap as write_mcap
