"""The values of common emoji, model-labelled on VADER's scale from -4 to 4."""

_LISTS = {
    3.0: "😍🥰🤩😘😻❤💖💕💗💓💞💘💝♥🧡💛💚💙💜🥳💯😁😄",
    2.2: "😀😃😆😊☺😂🤣😇😋😎🤗😚😙😗😸😹😺👍👏🙌👌🎉🎊🏆🥇✨🌟⭐💪🫶😌🤤",
    1.3: "🙂😉😜😝😛🤪😅🙏✌🤞🔥✅✔🌈☀🌞🌹💐🎁🎂🥂🤝😏🚀",
    -1.2: "😐😑😕😬🙄😒🤨😶🥱😴🤦🤷😳😥😓❌⚠🙁☹😟🥴",
    -2.2: "😞😔😢😭😣😖😫😩😰😨😱😧😦😤😷🤒🤕😿🙀👎💩☠🚫🗑🤡",
    -3.0: "😠😡🤬🤮🤢💔👿😾🖕",
}
EMOJI = {emoji: value for value, text in _LISTS.items() for emoji in text}
