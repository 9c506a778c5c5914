### Model-translated from the English.

task_button = Für diese Aufgabe erlauben
task_hint = `/approve { $code } task` erlaubt auch die übrigen Befehle dieser Aufgabe, in der Sandbox und ohne Netzzugang.
task_hint_online = `/approve { $code } task` erlaubt auch die übrigen Befehle dieser Aufgabe, in der Sandbox und mit Netzzugang, egal was sie ausgeben.
allowed_for_task = Für diese Aufgabe erlaubt: { $what } und die Befehle danach.
always_script = `/approve { $code } always` erlaubt { $script } auch mit beliebigen einfachen Argumenten, bis sich die Dateien des Skills ändern.
always_script_online = `/approve { $code } always` erlaubt { $script } auch mit beliebigen einfachen Argumenten und Netzzugang, egal was ich gelesen habe, bis sich die Dateien des Skills ändern.
only_this_time = Nur dieses eine Mal: { $what }. Weiter reicht diese Antwort hier nicht, also frage ich beim nächsten Mal wieder.
