### Model-translated from the English.

read_in_part = { $name } は一部しか読めませんでした：{ $why }。
read_that_in_part = 一部しか読めませんでした：{ $why }。

left_out_rest_of_text = 長すぎるため、末尾を読んでいません
left_out_sheets = 次のシートは途中までです：{ $names }
left_out_unreadable_pages = 次のページは判読できませんでした：{ $pages }
left_out_scanned_pages = スキャンは一度に数ページしか見られないため、次のページは見ていません：{ $pages }
left_out_lower_part = 画像が縦に長すぎるため、下の部分を見ていません

remedy_other_format = 画像は JPEG か PNG、文書は PDF、DOCX、XLSX、またはテキストで送ってください。
remedy_smaller_file = 必要な部分を小さいファイルにして送ってください。
remedy_fewer_pixels = 縮小したコピーか、スクリーンショットを送ってください。
remedy_no_password = パスワードのないコピーを送ってください。
remedy_screenshots = 必要なページのスクリーンショットを送ってください。
remedy_send_again = もう一度送ってみてください。

zone_not_understood = USER.md のタイムゾーン「{ $written }」がわからないため、時刻とリマインダーには { $used } を使っています。そこに `Europe/Berlin` のような名前を書くか、お住まいの都市を伝えて修正を頼んでください。
