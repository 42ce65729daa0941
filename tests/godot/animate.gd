extends SceneTree
## Steps each unit's AnimationTree through the given conditions, and answers with its states and bones.


func _initialize() -> void:
	await process_frame
	var answer := {}
	var question: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://question.json"))
	for scene: String in question:
		var unit: Node3D = load(scene).instantiate()
		root.add_child(unit)
		unit.phase = question[scene].phase
		unit.strides = unit.phase
		var tree: AnimationTree = unit.tree
		var skeleton: Skeleton3D = unit.get_node("Model/Skeleton3D")
		var ticks := []
		tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
		tree.advance(0)
		for tick: Dictionary in question[scene].ticks:
			for condition: String in tick.conditions:
				unit.set(condition, tick.conditions[condition])
			unit.animate(1.0 / 30, tick.speed)
			tree.advance(1.0 / 30)
			var seen := {"states": [], "bones": {}, "hidden": [], "shapes": []}
			for machine: String in unit.MACHINES:
				var node: String = tree.get("parameters/%s/playback" % machine).get_current_node()
				if node != "none":
					seen.states.append(unit.playback.states[node].name)
			for bone in skeleton.get_bone_count():
				var at := skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin
				seen.bones[skeleton.get_bone_name(bone)] = [-at.z, -at.x, at.y]
			for mesh: MeshInstance3D in skeleton.get_children():
				for shape in mesh.get_blend_shape_count():
					seen.shapes.append(mesh.get_blend_shape_value(shape))
				if not mesh.visible:
					seen.hidden.append(mesh.name)
			ticks.append(seen)
		var markers := {}
		for clip in tree.get_animation_list():
			markers[clip] = {}
			for marker in tree.get_animation(clip).get_marker_names():
				markers[clip][marker] = tree.get_animation(clip).get_marker_time(marker)
		answer[scene] = {"ticks": ticks, "markers": markers, "box": skinned_box(skeleton)}
		unit.free()
	FileAccess.open("res://answer.json", FileAccess.WRITE).store_string(JSON.stringify(answer))
	quit()


## The lowest and the highest corner of the visible vertices in the last pose, by linear blend skinning.
func skinned_box(skeleton: Skeleton3D) -> Array:
	var low := Vector3.INF
	var high := -Vector3.INF
	for mesh: MeshInstance3D in skeleton.get_children():
		var binds: Array[Transform3D] = []
		for bind in mesh.skin.get_bind_count():
			var bone := skeleton.find_bone(mesh.skin.get_bind_name(bind))
			binds.append(skeleton.get_bone_global_pose(bone) * mesh.skin.get_bind_pose(bind))
		for surface in mesh.mesh.get_surface_count() if mesh.visible else 0:
			var arrays := mesh.mesh.surface_get_arrays(surface)
			for vertex: int in arrays[Mesh.ARRAY_VERTEX].size():
				var at := Vector3.ZERO
				for slot in range(4 * vertex, 4 * vertex + 4):
					var moved: Vector3 = binds[arrays[Mesh.ARRAY_BONES][slot]] * arrays[Mesh.ARRAY_VERTEX][vertex]
					at += moved * arrays[Mesh.ARRAY_WEIGHTS][slot]
				low = low.min(Vector3(-at.z, -at.x, at.y))
				high = high.max(Vector3(-at.z, -at.x, at.y))
	return [[low.x, low.y, low.z], [high.x, high.y, high.z]]
