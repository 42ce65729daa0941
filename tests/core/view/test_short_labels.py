from rts_addon.core.view.short_labels import short_labels


def test_what_all_share_goes_first_and_a_short_name_stays():
    names = ["CharacterArmature|CharacterArmature|Walk", "CharacterArmature|CharacterArmature|Run", "Idle_A"]
    assert list(short_labels(names, 12).values()) == ["Walk", "Run", "Idle_A"]


def test_names_that_differ_only_in_the_middle_keep_that():
    names = [f"1H_Melee_Attack_Slice_{way}_Rig_Medium" for way in ("Diagonal", "Horizontal")]
    diagonal, horizontal = short_labels(names, 16).values()
    assert "Diagonal" in diagonal and "Horizontal" in horizontal and len(horizontal) <= 16


def test_labels_stay_different_even_where_there_is_no_room():
    names = [f"{rig}|{gait}_{side}" for rig in ("Man", "Orc") for gait in ("Walk", "Run") for side in "LR"]
    assert len(set(short_labels([*names, "Walk"], 2).values())) == len(names) + 1
