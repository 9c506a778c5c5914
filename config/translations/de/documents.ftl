### Model-translated from the English.

read_in_part = Ich habe { $name } nur zum Teil gelesen: { $why }.
read_that_in_part = Ich habe das nur zum Teil gelesen: { $why }.

left_out_rest_of_text = Die Datei ist zu lang, deshalb fehlt ihr Ende
left_out_sheets = Diese Blätter sind gekürzt: { $names }
left_out_unreadable_pages = Diese Seiten konnte ich nicht entziffern: { $pages }
left_out_scanned_pages = Ich kann nur wenige gescannte Seiten auf einmal ansehen, und diese fehlen: { $pages }
left_out_lower_part = Das Bild ist zu hoch, deshalb fehlt sein unterer Teil

remedy_other_format = Schick ein Bild als JPEG oder PNG und ein Dokument als PDF, DOCX, XLSX oder reinen Text.
remedy_smaller_file = Schick den Teil, auf den es ankommt, als kleinere Datei.
remedy_fewer_pixels = Schick eine kleinere Kopie oder einen Screenshot davon.
remedy_no_password = Schick eine Kopie ohne Passwort.
remedy_screenshots = Schick Screenshots der Seiten, auf die es ankommt.
remedy_send_again = Versuch, die Datei noch einmal zu schicken.

zone_not_understood = Ich verstehe die Zeitzone „{ $written }“ in USER.md nicht, deshalb gilt für Uhrzeiten und Erinnerungen { $used }. Trag dort einen Namen wie `Europe/Berlin` ein, oder nenn mir deine Stadt und lass mich den Eintrag berichtigen.
