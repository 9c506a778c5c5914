### Model-translated from the English.

memory_shortened = MEMORY.md が上限に近づいたため、{ $before } 文字から { $after } 文字に短くしました。削除または書き換えた内容は { $archive } にあり、引き続き検索できます。ボタンか `pinchbot workspace undo { $revision }` で元に戻せます。
upkeep_failed = MEMORY.md が上限に近づいていますが、短くできなかったため、そのままにしています。{ $days } 日間は再試行しません。ご自身で編集するか、削る内容を教えてください。
undo_button = 元に戻す
change_undone = その変更を元に戻しました。
change_not_undone = 元に戻せませんでした。該当する行がその後変更されたようです。`pinchbot workspace log { $revision }` で元の内容を表示できます。
change_expired = その変更はもう保存されていないため、元に戻せません。
