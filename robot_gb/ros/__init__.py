"""The controller node on ROS 2. Only the `ros` commands import `rclpy`."""
