### Model-translated from the English.

ask_to_make_picture = 画像を作るために、これを { $models } に送りますか？外部の文章や画像を読み込んだので、個人的な情報が含まれていないか確認してください。
a_picture = 画像の作成
privacy_of_pictures = 画像の作成や編集では、その説明と元の写真を次に送ります：{ $providers }。
replace_picture_model = このモデルの提供終了日は { $day } です。`agents.defaults.imageGenerationModel` で別のモデルを選んでください。
