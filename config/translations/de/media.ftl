### Model-translated from the English.

could_not_read = Ich konnte { $what } nicht lesen: { $why }.
could_not_attach = Ich konnte { $what } nicht anhängen: { $why }.
cannot_see = Mein Modell kann keine Bilder sehen oder hat dieses abgelehnt.
canvas_full = Das Canvas hat schon seine { $pages } Seiten, mehr kann ich nicht zeichnen. Entferne einige auf der Canvas-Seite der Konsole.
not_delivered = Ich konnte { $what } nicht senden: { $why }.

could_not_read_that = Ich konnte das nicht lesen: { $why }.

unread_too_large = Die Datei liegt über der Grenze von { $megabytes } MB
unread_not_downloaded = Der Download ist fehlgeschlagen
unread_unknown_kind = Diese Art von Datei kann ich nicht lesen
unread_video = Ich kann keine Videos ansehen
unread_no_transcriber = Bei mir ist keine Spracherkennung eingerichtet
unread_not_transcribed = Ich konnte keine Wörter erkennen
unread_damaged = Die Datei ist beschädigt
unread_too_many_pixels = Das Bild hat zu viele Pixel
unread_too_large_unpacked = Die Datei ist entpackt zu groß
unread_locked = Die Datei ist passwortgeschützt
unread_no_text = Die Datei enthält keinen Text und ist vielleicht ein Scan
unread_unextractable = Der Text ließ sich nicht auslesen
unread_too_slow = Das Lesen hat zu lange gedauert
unread_unavailable = Die Datei ließ sich nicht öffnen
