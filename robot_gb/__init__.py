"""What a real robot needs: maps, sensors, routes, the belief, the controller node and run logs."""
