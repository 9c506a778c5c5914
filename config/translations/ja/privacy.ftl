### Model-translated from the English.

privacy_of_own_chat = この会話と私のメモは、あなたが消去するまで保存されます。
privacy_of_record = ここで受け取ったメッセージは、投稿者の名前と ID とともに { $days } 日間、最大 { $messages } 件保存されます。直近の会話とその要約は、会話が新しく始まるまで残ります。
privacy_of_notes = このチャット用のメモも取ります。メモは削除されるまで残ります。
privacy_of_files = 画像、受け取ったファイル、投票は { $days } 日間保存されます。
privacy_read_by_no_room = グループやゲストがこれらを調べることはできません。
privacy_read_by_owner = あなたと私のオーナーがすべて読めます。
privacy_read_by_members = ここで私と話せる人は誰でも私に尋ねることができ、私のオーナーはすべて読めます。
privacy_read_by_server = このサーバーの全員がこのチャンネルを読める場合は、他のチャンネルからもここのメッセージについて私に尋ねられます。
privacy_of_models = 回答を書くために、直近のメッセージ、そのファイル、調べた内容を次の提供元に送ります：{ $providers }。ウェブ検索など、私が使うツールには私が入力した内容が渡ります。
privacy_of_speech = 音声の文字起こしや読み上げを行う提供元：{ $providers }。
privacy_of_search = 検索では、比較する行を次の提供元に送ります：{ $providers }。
privacy_forget = /forget でこの会話を消去できます。
privacy_forget_me = `/forget me` は、ここでのあなたのメッセージ、ファイル、投票、ジョブをすぐに完全に消去します。

person_forgotten = ここでのあなたのメッセージ、ファイル、投票、ジョブと、あなたへの回答、あなたのために取ったメモを消去しました。チャット自体に表示されている内容、他の人が繰り返した内容や私が他の人に伝えた内容、他のチャットから読まれた内容、提供元やバックアップが持つ内容は消去できません。あなたが使ったトークンの数は残ります。
person_not_forgotten = あなたのメッセージは消去しましたが、一部のファイルは消去できませんでした：{ $why }。私のオーナーに知らせてください。
