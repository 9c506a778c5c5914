//! Embeddings in the index. None stays in memory.
//!
//! Each is kept twice: a byte for each dimension, and a sketch of just the signs. A search reads every sketch, and
//! then only the vectors whose sketches agree best with the query's.

use std::collections::HashMap;

use anyhow::Result;
use futures::TryStreamExt;
use sqlx::SqliteConnection;

use super::{
    index::{Index, to_json},
    shortlist::best_keys,
};

const MAX_FULL_COMPARISONS: usize = 200;
const MAX_LINE_VECTORS: i64 = 10_000;
const DIGEST_BYTES: usize = size_of::<i64>();

/// A vector, and the model that made it.
pub(super) struct Embedding<'a> {
    pub model: &'a str,
    pub vector: Vec<f32>,
}

impl Index {
    /// Drops vectors that cannot be compared with this model's.
    pub async fn switch_model(&mut self, model: &str, dimensions: Option<usize>) -> Result<()> {
        let mut transaction = self.write().await?;
        switch_model(&mut transaction, model, dimensions).await?;
        Ok(transaction.commit().await?)
    }

    /// Lists the texts that have no vector yet, in the order of their digests.
    pub async fn unembedded(&mut self, after: i64, max: u32) -> Result<Vec<(i64, String)>> {
        let texts = "SELECT digest, text FROM chunks WHERE digest > ? AND digest NOT IN (SELECT digest FROM sketches)
            GROUP BY digest ORDER BY digest LIMIT ?";
        Ok(sqlx::query_as(texts).bind(after).bind(max).fetch_all(&mut self.connection).await?)
    }

    pub async fn keep_vectors(&mut self, model: &str, vectors: &[(i64, Vec<f32>)]) -> Result<()> {
        let mut transaction = self.write().await?;
        switch_model(&mut transaction, model, vectors.first().map(|(_, vector)| vector.len())).await?;
        for (digest, vector) in vectors {
            let sketch = [&digest.to_le_bytes()[..], &signs(vector)].concat();
            let rows = [
                ("REPLACE INTO vectors VALUES (?, ?)", quantize(vector)),
                ("REPLACE INTO sketches VALUES (?, ?)", sketch),
            ];
            for (statement, blob) in rows {
                sqlx::query(statement).bind(digest).bind(blob).execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// Returns the quantized vectors that are kept for any of these digests of lines.
    pub async fn line_vectors(&mut self, digests: &[i64]) -> Result<Vec<(i64, Vec<u8>)>> {
        let vectors = "SELECT digest, vector FROM line_vectors WHERE digest IN (SELECT value FROM json_each(?))";
        Ok(sqlx::query_as(vectors).bind(to_json(digests)).fetch_all(&mut self.connection).await?)
    }

    /// The oldest make room for them.
    pub async fn keep_line_vectors(&mut self, vectors: &[(i64, Vec<u8>)]) -> Result<()> {
        let mut transaction = self.write().await?;
        for (digest, vector) in vectors {
            let keep = sqlx::query("REPLACE INTO line_vectors (digest, vector) VALUES (?, ?)");
            keep.bind(digest).bind(vector).execute(&mut *transaction).await?;
        }
        let oldest = sqlx::query("DELETE FROM line_vectors WHERE id <= (SELECT max(id) FROM line_vectors) - ?");
        oldest.bind(MAX_LINE_VECTORS).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

async fn switch_model(connection: &mut SqliteConnection, model: &str, dimensions: Option<usize>) -> Result<()> {
    let dimensions = dimensions.map(|dimensions| dimensions as i64);
    let same = sqlx::query("SELECT 1 FROM embedder WHERE name = ? AND dimensions = coalesce(?, dimensions)");
    if same.bind(model).bind(dimensions).fetch_optional(&mut *connection).await?.is_none() {
        let afresh = "DELETE FROM vectors; DELETE FROM sketches; DELETE FROM embedder;
            INSERT INTO embedder VALUES (?, coalesce(?, 0))";
        sqlx::query(afresh).bind(model).bind(dimensions).execute(connection).await?;
    }
    Ok(())
}

impl Embedding<'_> {
    /// Returns the ids of the chunks that are most similar to this vector.
    pub async fn nearest(&self, connection: &mut SqliteConnection, max: usize) -> Result<Vec<i64>> {
        let own = signs(&self.vector);
        let mut agreements = Vec::new();
        // Digests are spread evenly, so each of these ranges is a small share of the sketches.
        let pages = "SELECT (
                SELECT CAST(group_concat(sketch, '') AS BLOB) FROM sketches
                WHERE digest BETWEEN value << 58 AND (value << 58) | ((1 << 58) - 1)
            ) FROM json_each(?)";
        let ranges: Vec<i64> = (-32..32).collect();
        let mut pages = sqlx::query_scalar::<_, Option<Vec<u8>>>(pages).bind(to_json(ranges)).fetch(&mut *connection);
        while let Some(page) = pages.try_next().await? {
            let sketches = page.as_deref().unwrap_or_default().chunks_exact(DIGEST_BYTES + own.len());
            for (digest, signs) in sketches.filter_map(<[u8]>::split_first_chunk) {
                let agreement: u32 = signs.iter().zip(&own).map(|(one, other)| (one ^ other).count_zeros()).sum();
                agreements.push((agreement as f32, i64::from_le_bytes(*digest)));
            }
        }
        drop(pages);

        let similarities = self.similarities(connection, &best_keys(agreements, MAX_FULL_COMPARISONS)).await?;
        let similarities = similarities.into_iter().map(|(digest, similarity)| (similarity, digest));
        let ids = "SELECT max(id) FROM chunks WHERE digest IN (SELECT value FROM json_each(?)) GROUP BY digest";
        let ids = sqlx::query_scalar(ids).bind(to_json(best_keys(similarities.collect(), max)));
        Ok(ids.fetch_all(connection).await?)
    }

    /// Returns the cosine similarity to each of these texts that has a vector from the same model.
    pub async fn similarities(&self, connection: &mut SqliteConnection, digests: &[i64]) -> Result<HashMap<i64, f32>> {
        let vectors = "SELECT digest, vector FROM vectors WHERE digest IN (SELECT value FROM json_each(?))
            AND EXISTS (SELECT 1 FROM embedder WHERE name = ? AND dimensions = ?)";
        let vectors = sqlx::query_as(vectors).bind(to_json(digests)).bind(self.model).bind(self.vector.len() as i64);
        let vectors: Vec<(i64, Vec<u8>)> = vectors.fetch_all(connection).await?;
        Ok(self.cosines(vectors))
    }

    /// Returns the cosine similarity to each of these quantized vectors, by its digest.
    pub fn cosines(&self, vectors: Vec<(i64, Vec<u8>)>) -> HashMap<i64, f32> {
        let own = quantize(&self.vector);
        let own_length = dot(&own, &own).sqrt();
        let cosine = |other: &[u8]| dot(&own, other) / (own_length * dot(other, other).sqrt()).max(1.0);
        vectors.into_iter().map(|(digest, vector)| (digest, cosine(&vector))).collect()
    }
}

fn signs(vector: &[f32]) -> Vec<u8> {
    vector.chunks(8).map(|parts| parts.iter().fold(0, |bits, part| bits << 1 | u8::from(*part > 0.0))).collect()
}

/// Quantizes a vector to one byte for each dimension. The scale is lost, which does not change a cosine.
pub(super) fn quantize(vector: &[f32]) -> Vec<u8> {
    let largest = vector.iter().map(|part| part.abs()).fold(f32::MIN_POSITIVE, f32::max);
    vector.iter().map(|part| ((part / largest * 127.0).round() as i8).cast_unsigned()).collect()
}

fn dot(one: &[u8], other: &[u8]) -> f32 {
    one.iter().zip(other).map(|(a, b)| i64::from(a.cast_signed()) * i64::from(b.cast_signed())).sum::<i64>() as f32
}
