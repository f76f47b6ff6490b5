# An invented warehouse, 40 m by 24 m, as a ROS occupancy map.
image: warehouse.png
mode: trinary
resolution: 0.05
origin: [-0.4, -0.4, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196

# Least x, least y, greatest x, greatest y. ROS ignores this key.
robot_gb_rooms:
  workshop: [0.0, 0.0, 8.0, 6.4]
  canteen: [0.0, 6.4, 8.0, 15.2]
  office: [0.0, 15.2, 8.0, 24.0]
  packing: [8.0, 0.0, 18.0, 8.0]
  loading bay: [18.0, 0.0, 40.0, 8.0]
  main aisle: [8.0, 8.0, 40.0, 12.4]
  west racks: [8.0, 12.4, 24.0, 24.0]
  east racks: [24.0, 12.4, 40.0, 24.0]
