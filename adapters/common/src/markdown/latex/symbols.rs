//! The commands of LaTeX that have a plain form.

/// Characters, and the same raised or lowered.
pub(super) const SUPERSCRIPTS: (&str, &str) = ("0123456789+-=()nix∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣ°");
pub(super) const SUBSCRIPTS: (&str, &str) = ("0123456789+-=()nik", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢₖ");
/// These only change how their argument looks.
pub(super) const FONTS: [&str; 10] =
    ["text", "textbf", "textit", "mathrm", "mathbf", "mathit", "mathbb", "mathcal", "operatorname", "boxed"];
/// These are written as they are named.
pub(super) const FUNCTIONS: [&str; 12] =
    ["sin", "cos", "tan", "log", "ln", "exp", "lim", "min", "max", "det", "gcd", "mod"];
/// These only change the size of what follows.
pub(super) const SIZES: [&str; 5] = ["left", "right", "big", "Big", "displaystyle"];
/// Each name is followed by its symbol.
const SYMBOLS: &str = "alphaα betaβ gammaγ deltaδ epsilonε varepsilonε zetaζ etaη thetaθ iotaι kappaκ lambdaλ muμ nuν xiξ piπ rhoρ \
    sigmaσ tauτ upsilonυ phiφ varphiφ chiχ psiψ omegaω GammaΓ DeltaΔ ThetaΘ LambdaΛ XiΞ PiΠ SigmaΣ PhiΦ PsiΨ \
    OmegaΩ to→ rightarrow→ longrightarrow→ leftarrow← gets← leftrightarrow↔ Rightarrow⇒ implies⇒ Leftarrow⇐ \
    Leftrightarrow⇔ iff⇔ uparrow↑ downarrow↓ mapsto↦ rightleftharpoons⇌ times× cdot· div÷ pm± mp∓ ast∗ circ∘ \
    bullet• approx≈ sim∼ simeq≃ cong≅ equiv≡ propto∝ ne≠ neq≠ le≤ leq≤ ge≥ geq≥ lt< gt> ll≪ gg≫ in∈ notin∉ \
    subset⊂ subseteq⊆ cup∪ cap∩ emptyset∅ forall∀ exists∃ neg¬ land∧ lor∨ infty∞ sum∑ prod∏ int∫ partial∂ nabla∇ \
    hbarℏ ellℓ angle∠ perp⊥ parallel∥ degree° prime′ dots… ldots… cdots⋯ mid| langle⟨ rangle⟩ lfloor⌊ rfloor⌋ \
    lceil⌈ rceil⌉ checkmark✓ therefore∴";

pub(super) fn named(name: &str) -> Option<&'static str> {
    if matches!(name, "quad" | "qquad") {
        return Some(" ");
    }
    let mut symbols = SYMBOLS.split(' ').filter_map(|entry| entry.strip_prefix(name));
    symbols.find(|symbol| !symbol.starts_with(|c: char| c.is_ascii_alphabetic()))
}
