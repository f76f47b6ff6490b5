# A furnished flat, 15 m by 10 m, as a ROS occupancy map.
image: house.png
mode: trinary
resolution: 0.05
origin: [-0.4, -0.4, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196

# Least x, least y, greatest x, greatest y. ROS ignores this key.
robot_gb_rooms:
  living room: [0.0, 0.0, 6.4, 4.0]
  dining room: [0.0, 4.0, 6.4, 6.4]
  kitchen: [0.0, 6.4, 6.4, 10.4]
  hall: [6.4, 4.0, 15.2, 5.6]
  bedroom: [6.4, 0.0, 10.8, 4.0]
  guest room: [10.8, 0.0, 15.2, 4.0]
  study: [6.4, 5.6, 10.4, 10.4]
  bathroom: [10.4, 5.6, 12.8, 8.0]
  laundry: [12.8, 5.6, 15.2, 8.0]
