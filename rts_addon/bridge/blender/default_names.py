"""Recognises the names that Blender gives new data, which it translates into the user's language."""

import bpy

# "NlaTrack" and "[Action Stash]" in every language of Blender 4.3 and 5.2. They are listed, and not looked
# up, because a file has to play alike in a Blender whose language is not that of its author.
_TRACK_NAMES = (
    "Faixa de Animação Não Linear", "NLA 轨道", "NLA \ufead\ufe8e\ufeb4\ufee3", "NLA-Spur",
    "NLAトラック", "NLA轨道", "NlaSteza", "NlaStopa", "NlaTrack", "Nlaბილიკი", "Nlaტრეკი",
    "Nla軌道", "Nla트랙", "Pista ANL", "Pista_ANL", "PisteNLA", "RãnhNLA", "TracciaNLA",
    "TracciaNla", "Trilha de animação não linear", "nlatrack", "Ścieżka Nla",
    "ŚcieżkaNla", "ДоріжкаНЛА", "Трек НЛА",
    "Armazenamento para as acções", "Armazenamento para as ações", "[Accantona Azione]",
    "[Action Stash]", "[Actions réservées]", "[Akcja odłożona]", "[Cất Giấu Hành Động]",
    "[Dipòsit d'acció]", "[Esconder acción]", "[Eylem Deposu]", "[Hatua ya Kitendo]",
    "[Hành Động Cất Giữ]", "[Skryť akciu]", "[Založene akcije]", "[Запас Дій]",
    "[Размещённое действие]", "[அதிரடி ச்டாச்]", "[ქმედებების მარაგი]", "[保留アクション]",
    "[动作存放]", "[動作暫存]", "[액션 제외]",
    "[\ufeb6\ufbff\ufb69\ufeb3\ufe8d \ufee1\ufe8d\ufeaa\ufed7\ufe8d]",
)  # fmt: skip


def is_default_track_name(name: str) -> bool:
    """Whether Blender chose this NLA track's name, and not the user or an importer."""
    return name.startswith(_TRACK_NAMES)


def default_names(*english: str) -> tuple[str, ...]:
    """These names of new data-blocks, such as "Armature", and their translations in the present language."""
    context = bpy.app.translations.contexts.id_id  # type: ignore[attr-defined]
    return (*english, *(str(bpy.app.translations.pgettext_data(name, context)) for name in english))
