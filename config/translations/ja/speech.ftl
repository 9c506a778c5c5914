### Model-translated from the English.

transcription_is_down = 音声認識サービスが混雑しているか停止しています
transcription_is_broken = 音声認識が動作していません
try_later_or_type = 後でもう一度試すか、文字で送ってください。
owner_knows_so_type = オーナーに知らせました。当面は文字で送ってください。
how_to_set_up_hearing = 文字で送ってください。オーナーは `pinchbot onboard --only speech` で設定できます。
voice_is_down = この回答を音声にできませんでした。サービスが混雑しているか停止しています。後でもう一度お願いします。
voice_is_broken = この回答を音声にできませんでした。音声合成が動作していません。オーナーに知らせました。

transcription_failed = ボイスメッセージを文字にできませんでした。{ $explanation }
speaking_failed = 回答を音声にできませんでした。{ $explanation }
speech_cause = 原因：{ $cause }。{ $remedy }

speech_wait = 後でもう一度試してください。続く場合は、ネットワークとアドレスを確認してください。
speech_add_credit = そのアカウントに残高を追加するか、上限を引き上げてください。
speech_replace_key = `pinchbot onboard --only speech` で新しいキーを設定してください。
speech_replace_model = プロバイダーによるこのモデルの提供は { $day } までです。`pinchbot onboard --only speech` で別のものを選んでください。
speech_check_service = `{ $setting }` のモデルとアドレスを確認してください。`pinchbot doctor` で試せます。
speech_check_program = `{ $setting }` のコマンドと制限時間を確認してください。`pinchbot doctor` で試せます。
