### Model-translated from the English.

once_button = Einmal
always_button = Immer
ask_to_run = Das in der Sandbox ausführen?
ask_to_run_for = Das für { $room } ausführen, in der Sandbox dieses Chats?
ask_to_run_unconfined = Das **ohne Sandbox** ausführen? So kann es alles lesen und ändern, was ich kann, auch meine Schlüssel.
takes_input = Es läuft im Hintergrund, wo ich ohne weitere Nachfrage etwas eingeben kann.
ask_to_run_on = Das auf **{ $node }** ausführen?
ask_to_open = Diese Adresse öffnen? Ich habe sie nach dem Lesen fremden Textes zusammengesetzt, prüfe also, dass sie nichts Privates enthält.
ask_to_type = Das auf einer Seite von { $host } eingeben? Prüfe, dass es nichts Privates enthält.
ask_to_follow = Hier weitermachen? Ich bin mehreren fremden Links gefolgt, und meine Wahl unter vielen könnte etwas verraten.
ask_to_go_on_alone = Hier weitermachen? Ich habe fremden Text gelesen, und dieser Durchgang begann nicht mit einer Nachricht von dir.
ask_to_act_signed_in = Darf ich für den Rest dieser Aufgabe auf { $host } klicken und tippen? Mein Browser ist dort vielleicht angemeldet.
ask_to_call = { $tool } hiermit aufrufen? Ich habe fremden Text gelesen, prüfe also, ob du das willst.
ask_to_change_job = Meine Aufträge so ändern? Ich habe gerade fremden Text gelesen, prüfe also, ob du das willst.
needs_network = Es bekommt Netzzugang, prüfe also, dass es nichts Privates sendet.
always_online = `/approve { $code } always` erlaubt { $program } auch künftig, mit beliebigen einfachen Argumenten und Netzzugang, egal was ich gelesen habe.
ask_to_configure = Meine Konfiguration so ändern?
ask_to_restart = Mich neu starten? Befehle im Hintergrund werden beendet.
ask_to_update = Mich mit diesem Befehl aktualisieren und neu starten?
always_program = `/approve { $code } always` erlaubt { $program } auch künftig, mit beliebigen einfachen Argumenten.
always_named = `/approve { $code } always` erlaubt { $name } auch künftig.
too_late = Zu spät ({ $what }): Die Aufgabe, die gefragt hat, ist beendet.
owner_is_asked = Dafür brauche ich die Zustimmung meines Besitzers, und ich habe darum gebeten.
elevated = Mein nächster Befehl innerhalb von zehn Minuten läuft außerhalb der Sandbox, sobald du zugestimmt hast.
not_elevated = Befehle bleiben in der Sandbox.
elevation_is_off = `tools.elevated` in der Konfiguration hält deine Befehle in der Sandbox.

a_job_change = eine Änderung der Aufträge
a_restart = ein Neustart
an_update = ein Update
