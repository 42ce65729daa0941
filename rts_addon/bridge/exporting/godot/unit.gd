extends CharacterBody3D
## A start for your game's own unit. Click a unit to choose it, and the ground to send it there.
## It fights the enemies that it sees. Keep animate(), and replace the rest.

const BLOCK_LAYER := 1
const MACHINES: Array[String] = ["Main", "Skills", "Status"]
const CONDITIONS := []

static var chosen: Node3D

@export var stats: Resource
@export var team := "blue"

# The conditions that the AnimationTree's transitions test.
var asked := ""  ## The state that a job, an attack or a skill wants.
#VARIABLES

var seconds_in := {"Main": 0.0, "Skills": 0.0, "Status": 0.0}  ## For exit times.
var phase := randf()  ## So that a crowd does not move in unison.
var strides := phase
var run_share := 0.0
var last_conditions := []
var was_moving := false
var clock := 0.0
var path := PackedVector3Array()
var swing := 0.0

@onready var health: float = stats.get_meta("health")
@onready var tree: AnimationTree = $AnimationTree
@onready var playback: Dictionary = tree.get_meta("playback")


func _ready() -> void:
	for machine in MACHINES:
		var restart := func(_state: StringName) -> void: seconds_in[machine] = 0.0
		_machine(machine).state_started.connect(restart)
	if not is_instance_valid(chosen):
		chosen = self


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if chosen != self or not click or not click.pressed or click.button_index > MOUSE_BUTTON_RIGHT:
		return
	get_viewport().set_input_as_handled()
	var camera := get_viewport().get_camera_3d()
	var from := camera.project_ray_origin(click.position)
	var to := from + camera.project_ray_normal(click.position) * camera.far
	var hit := get_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to, BLOCK_LAYER))
	if hit and hit.collider.is_in_group("units") and click.button_index == MOUSE_BUTTON_LEFT:
		chosen = hit.collider
	elif hit:
		walk_to(hit.position)


func _physics_process(delta: float) -> void:
	var enemy := _nearest_enemy() if path.is_empty() and not dead and not stunned else null
	var speed := 0.0
	fighting = enemy != null
	if enemy and _gap_to(enemy) <= maxf(stats.get_meta("range"), stats.get_meta("radius")):
		_strike(enemy, delta)
	else:
		asked = ""
		swing = 0.0
		if enemy:
			walk_to(enemy.global_position)
		speed = 0.0 if dead or stunned else _follow_path(delta)
		if enemy:
			path.clear()
	working = asked != ""
	moving = speed > 0.0
	running = speed > playback.run_from * scale.y
	animate(delta, speed)


func walk_to(point: Vector3) -> void:
	var query := NavigationPathQueryParameters3D.new()
	var result := NavigationPathQueryResult3D.new()
	query.map = get_world_3d().navigation_map
	query.start_position = global_position
	query.target_position = point
	query.path_search_max_polygons = 0  # no limit: a level on uneven ground has more than the usual 4,096
	if NavigationServer3D.map_get_iteration_id(query.map) > 0:
		NavigationServer3D.query_path(query, result)
		path = result.path.slice(1)


func take_damage(amount: float) -> void:
	health -= amount
	wounded = health < stats.get_meta("health") / 2.0
	dead = health <= 0.0


## Sets the tree's parameters from the conditions and the ground speed. Call it once a frame.
func animate(delta: float, speed: float) -> void:
	clock += delta
	for machine in MACHINES:
		seconds_in[machine] += delta
		_machine(machine).next()  # lets a transition interrupt a fade
	var conditions := CONDITIONS.map(get)
	if conditions != last_conditions:
		last_conditions = conditions
		tree.advance(0.0)  # or the new state's clip would start a frame late
	var shown := {}
	for machine in MACHINES:
		var state: Dictionary = playback.states.get(_machine(machine).get_current_node(), {})
		shown = state if state else shown
		if machine != "Main":
			_fade("Skill" if machine == "Skills" else "Effect", not state.is_empty(), delta / maxf(state.get("fade", 0.2), delta))
	_fade("Legs", moving and shown.get("upper_body", false), delta / 0.2)
	if playback.mix_range > 0.0:
		var wanted := clampf((speed / scale.y - playback.mix_from) / playback.mix_range, 0.0, 1.0)
		run_share = move_toward(run_share, wanted, delta / 0.2)
	elif moving:
		run_share = move_toward(run_share, float(running), delta / 0.2 if was_moving else 1.0)
	was_moving = moving
	for parameter: String in playback.mixes:
		tree.set(parameter, run_share)
	var stride: float = shown.get("stride", 0.0)
	strides += speed * delta / scale.y / (stride if stride else lerpf(playback.walk_stride, playback.run_stride, run_share))
	for parameter: String in playback.gaits:
		tree.set(parameter, fposmod(strides + playback.gaits[parameter].phase, 1.0) * playback.gaits[parameter].length)
	for parameter: String in playback.loops:
		tree.set(parameter, fposmod(clock + phase * playback.loops[parameter].length, playback.loops[parameter].length))


func _machine(machine: String) -> AnimationNodeStateMachinePlayback:
	return tree.get("parameters/%s/playback" % machine)


func _fade(node: String, on: bool, step: float) -> void:
	var parameter := "parameters/%s/blend_amount" % node
	tree.set(parameter, move_toward(tree.get(parameter), float(on), step))


func _follow_path(delta: float) -> float:
	var step: float = stats.get_meta("speed") * delta
	var left := step
	while left > 0.0 and not path.is_empty():
		_face(path[0], delta)
		var distance := global_position.distance_to(path[0])
		global_position = global_position.move_toward(path[0], left)
		if distance <= left:
			path.remove_at(0)
		left = maxf(left - distance, 0.0)
	return (step - left) / delta


func _strike(enemy: Node3D, delta: float) -> void:
	_face(enemy.global_position, delta)
	asked = "shoot" if stats.get_meta("range") > 0.0 else "attack"
	var stroke: Dictionary = playback.states[asked]
	if swing < stroke.hit and swing + delta >= stroke.hit:
		enemy.call("take_damage", stats.get_meta("damage"))
	swing = fmod(swing + delta, stroke.length)


func _face(point: Vector3, delta: float) -> void:
	var way := point - global_position
	if way.x or way.z:
		rotation.y = rotate_toward(rotation.y, atan2(-way.x, -way.z), 10.0 * delta)


func _gap_to(other: Node3D) -> float:
	var radii: float = stats.get_meta("radius") + other.get("stats").get_meta("radius")
	return global_position.distance_to(other.global_position) - radii


func _nearest_enemy() -> Node3D:
	var nearest: Node3D = null
	var reach: float = stats.get_meta("vision") if stats.get_meta("damage") > 0.0 else 0.0
	for other: Node3D in get_tree().get_nodes_in_group("units"):
		var distance := global_position.distance_to(other.global_position)
		if distance < reach and other.get("team") != team and not other.get("dead"):
			nearest = other
			reach = distance
	return nearest
