extends SceneTree
## Runs the level. Answers with paths, with its tagged nodes, and with the units some frames after a click.


func _initialize() -> void:
	var question: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://question.json"))
	var level: Node3D = load("res://level.tscn").instantiate()
	root.size = Vector2i(1152, 648)
	root.add_child(level)
	await process_frame
	var map := level.get_world_3d().navigation_map
	while NavigationServer3D.map_get_closest_point_owner(map, Vector3.ZERO) == RID() if NavigationServer3D.map_get_iteration_id(map) else true:
		await physics_frame
	var answer := {"paths": [], "nodes": {}}
	for ends: Array in question.get("paths", []):
		var path := NavigationServer3D.map_get_path(map, to_godot(ends[0]), to_godot(ends[1]), true)
		answer.paths.append(Array(path).map(to_blender))
	if question.has("click"):
		var click := InputEventMouseButton.new()
		click.button_index = MOUSE_BUTTON_RIGHT
		click.pressed = true
		click.position = root.get_camera_3d().unproject_position(to_godot(question.click))
		root.push_input(click, true)
	for frame: int in question.get("frames", 0):
		await physics_frame
	for node: Node in level.find_children("*"):
		if node.has_meta("id"):
			var seen := {"groups": node.get_groups(), "position": to_blender(node.global_position), "health": node.get("health")}
			seen.layers = node.find_children("*", "StaticBody3D").map(func(body: Node) -> int: return body.collision_layer)
			for key in node.get_meta_list():
				seen[key] = node.get_meta(key)
			answer.nodes[node.get_meta("id")] = seen
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


func to_godot(point: Array) -> Vector3:
	return Vector3(point[0], point[2], -point[1])


func to_blender(point: Vector3) -> Array:
	return [point.x, -point.z, point.y]
