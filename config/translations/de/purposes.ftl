### Model-translated from the English.

purpose_start = Hallo sagen
purpose_help = Die Befehle auflisten
purpose_new = Ein neues Gespräch beginnen
purpose_stop = Die laufende Antwort stoppen
purpose_catch_up = Zusammenfassen, was du verpasst hast
purpose_status = Modell, Kontext und Probleme zeigen
purpose_context = Zeigen, wofür das Fenster des Modells gebraucht wird
purpose_compact = Das Gespräch zusammenfassen, um Platz zu schaffen
purpose_model = Das Modell wählen
purpose_models = Die Modelle auflisten
purpose_think = Einstellen, wie gründlich das Modell nachdenkt
purpose_reasoning = Die Überlegungen des Modells zeigen
purpose_verbose = Werkzeugaufrufe zeigen
purpose_usage = Den Verbrauch zeigen oder an jede Antwort anhängen
purpose_queue = Einstellen, was eine Nachricht mit einer laufenden Antwort macht
purpose_activation = Nur auf Ansprache antworten, ab und zu mitreden oder immer
purpose_rules = Die Regeln zeigen oder festlegen, denen ich hier folge
purpose_welcome = Neue Mitglieder begrüßen
purpose_skill = Einen Skill nutzen
purpose_subagents = Subagenten auflisten, stoppen oder lenken
purpose_why = Sagen, was aus den letzten Nachrichten wurde
purpose_whoami = Deine ID und die dieses Chats zeigen
purpose_privacy = Sagen, was von diesem Chat gespeichert wird und wer es bekommt
purpose_forget = Verlauf und Gedächtnis dieses Chats löschen
purpose_allow = Diesen Chat, seinen Server oder eine Person zulassen
purpose_deny = Diesen Chat, seinen Server oder eine Person sperren
purpose_elevated = Den nächsten Befehl aus der Sandbox lassen, wenn du zustimmst
purpose_marks = Auflisten oder freigeben, was nach fremdem Text geschrieben wurde
purpose_approve = Wartende Anfragen beantworten oder auflisten

menu_choice = Welche Option
menu_text = Was auf den Befehl folgt
menu_ask = Vor diesem Chat fragen
menu_question = Was du wissen möchtest
menu_ask_about = Dazu fragen
