#include "report/latex.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.h"
#include "base/utf8.h"

namespace gfnprof::report {
namespace {

// Lengths are in ems of the table's font, which is 9 points in a paper of 10.
constexpr double kLetterEm = 0.5;
constexpr double kGapEm = 0.9;
/// A column of a two-column paper is 3.25 inches wide, and the text of a one-column paper at least 4.8.
constexpr double kColumnEm = 25.5;
constexpr double kNarrowestPageEm = 38;
constexpr std::size_t kMostLines = 46;

std::string latexCharacter(char32_t code) {
    const std::string character = utf8::encode({&code, 1});
    constexpr std::array<std::pair<std::string_view, std::string_view>, 29> special{{
        {"\\", "\\textbackslash{}"},
        {"^", "\\textasciicircum{}"},
        {"~", "\\textasciitilde{}"},
        {"<", "\\textless{}"},
        {">", "\\textgreater{}"},
        {"|", "\\textbar{}"},
        {"\"", "\\texttt{\\char34}"},
        {"`", "\\textasciigrave{}"},
        {"[", "{[}"},
        {"]", "{]}"},
        {"*", "{*}"},
        {"-", "-{}"},
        {"µ", "$\\mu$"},
        {"×", "$\\times$"},
        {"·", "$\\cdot$"},
        {"±", "$\\pm$"},
        {"−", "$-$"},
        {"–", "--{}"},
        {"“", "``"},
        {"”", "''"},
        {"…", "\\dots{}"},
        {"→", "$\\rightarrow$"},
        {"≥", "$\\geq$"},
        {"≤", "$\\leq$"},
        {"ε", "$\\varepsilon$"},
        {"λ", "$\\lambda$"},
        {"σ", "$\\sigma$"},
        {"α", "$\\alpha$"},
        {"β", "$\\beta$"},
    }};
    for (const auto& [from, to] : special) {
        if (from == character) return std::string(to);
    }
    if (code < 0x80)
        return (std::string_view("#$%&_{}").find(character) != std::string_view::npos ? "\\" : "") + character;
    // pdflatex's default fonts have the accented Latin letters but for eth and thorn. It stops at any that they lack.
    const bool isIcelandic = (code | 0x20U) == 0xF0 || (code | 0x20U) == 0xFE;
    return code >= 0xC0 && code <= 0xFF && !isIcelandic ? character
                                                        : fmt::format("{{[}}U+{:04X}{{]}}", std::uint32_t{code});
}

/// One `tabular`, with a line for the title of each group.
class Tabular {
public:
    explicit Tabular(const Table& table) {
        for (const Column& column : table.columns) {
            if (column.isOfGroups) {
                groups_ = &column;
                continue;
            }
            std::size_t letters = utf8::width(column.title);
            for (const std::size_t record : table.rows) letters = std::max(letters, utf8::width(column.text(record)));
            columns_.push_back(&column);
            widthsEm_.push_back(kLetterEm * static_cast<double>(letters));
        }
    }

    double widthEm() const {
        return std::accumulate(widthsEm_.begin(), widthsEm_.end(), kGapEm * (static_cast<double>(columns_.size()) - 1));
    }

    /// Divides the records into blocks of about equal length, between groups where those are short enough.
    std::vector<std::vector<std::size_t>> blocksOf(const std::vector<std::size_t>& records) const {
        std::size_t lines = records.size();
        for (std::size_t place = 0; place < records.size(); ++place) lines += beginsGroup(records, place) ? 1 : 0;
        const std::size_t share = lines / (1 + (lines / (kMostLines + 1)));
        std::vector<std::vector<std::size_t>> blocks(1);
        for (std::size_t place = 0, filled = 0; place < records.size(); ++place) {
            const bool mayBreak = groups_ == nullptr || beginsGroup(records, place);
            if (filled >= (mayBreak ? share : kMostLines + 4)) {
                blocks.emplace_back();
                filled = 0;
            }
            blocks.back().push_back(records[place]);
            filled += beginsGroup(records, place) ? 2 : 1;
        }
        return blocks;
    }

    std::string textOf(const std::vector<std::size_t>& records) const {
        std::string text = "\\begin{tabular}[t]{@{}";
        for (const Column* column : columns_) text += column->alignsRight() ? 'r' : 'l';
        text += "@{}}\n\\toprule\n" + lineOf(std::nullopt);
        for (std::size_t place = 0; place < records.size(); ++place) {
            if (place == 0 || beginsGroup(records, place)) text += "\\midrule\n";
            if (beginsGroup(records, place)) text += titleOf(groups_->text(records[place]));
            text += lineOf(records[place]);
        }
        return text + "\\bottomrule\n\\end{tabular}";
    }

private:
    bool beginsGroup(const std::vector<std::size_t>& records, std::size_t place) const {
        return groups_ != nullptr && (place == 0 || groups_->text(records[place]) != groups_->text(records[place - 1]));
    }

    /// An operator's name has no spaces at which to break.
    static std::string wrapped(const std::string& latex, const std::string& width) {
        const std::string breakable =
            text::replaced(text::replaced(latex, "\\_", "\\_\\allowbreak{}"), "::", "::\\allowbreak{}");
        return "\\parbox[t]{" + width + "}{\\raggedright " + breakable + "\\strut}";
    }

    std::string titleOf(const std::string& group) const {
        const std::string title = "\\emph{" + latexText(group) + "}";
        const double roomEm = std::clamp(widthEm(), kColumnEm, kNarrowestPageEm);
        const bool fits = kLetterEm * static_cast<double>(utf8::width(group)) <= roomEm;
        return fmt::format("\\multicolumn{{{}}}{{@{{}}l@{{}}}}{{{}}} \\\\\n", columns_.size(),
                           fits ? title : wrapped(title, text::fixed(roomEm, 1) + "em"));
    }

    std::string lineOf(std::optional<std::size_t> record) const {
        const auto widest = static_cast<std::size_t>(std::ranges::max_element(widthsEm_) - widthsEm_.begin());
        std::vector<std::string> cells;
        for (const Column* column : columns_) {
            const std::string plain = record ? column->text(*record) : column->title;
            const bool isNegative = record && column->isNumeric() && plain.starts_with('-');
            std::string cell = latexText(isNegative ? "−" + plain.substr(1) : plain);
            if (record && column->isBest && column->isBest(*record)) cell = fmt::format("\\textbf{{{}}}", cell);
            // The widest column of text gives up what the page lacks.
            if (cells.size() == widest && !column->alignsRight() && widthEm() > kNarrowestPageEm && record) {
                const double othersEm = widthEm() - widthsEm_[widest] + 2;
                cell = wrapped(
                    cell, "\\dimexpr\\linewidth-" + text::fixed(std::min(othersEm, kNarrowestPageEm - 6), 1) + "em");
            }
            cells.push_back(std::move(cell));
        }
        return text::join(cells, " & ") + " \\\\\n";
    }

    const Column* groups_ = nullptr;
    std::vector<const Column*> columns_;
    std::vector<double> widthsEm_;
};

}  // namespace

std::string latexText(std::string_view text) {
    std::string escaped;
    for (const char32_t character : utf8::decode(utf8::withoutControls(text))) escaped += latexCharacter(character);
    return escaped;
}

bool isLatexLabel(std::string_view label) {
    return !label.empty() && std::ranges::all_of(label, [](char letter) {
        return letter > ' ' && letter <= 'z' && std::string_view("\\#$%&^").find(letter) == std::string_view::npos;
    });
}

std::string toLatex(const Table& table) {
    const Tabular tabular(table);
    const std::vector<std::vector<std::size_t>> blocks = tabular.blocksOf(table.rows);
    const bool fitsColumn = tabular.widthEm() <= kColumnEm;
    const std::size_t blocksPerFloat = fitsColumn ? 2 : 1;
    const std::string environment = fitsColumn && blocks.size() == 1 ? "{table}" : "{table*}";
    std::string text = "% Needs \\usepackage{booktabs}\n";
    for (std::size_t first = 0; first < blocks.size(); first += blocksPerFloat) {
        text += "\\begin" + environment + "\n\\centering\n";
        // A label without a caption would refer to the section.
        if (!table.caption.empty() || !table.label.empty())
            text += "\\caption{" + (first == 0 ? latexText(table.caption) : "Continued.") + "}\n";
        if (first == 0 && !table.label.empty()) text += "\\label{" + table.label + "}\n";
        text += "\\smallskip\\small\\setlength{\\tabcolsep}{0.45em}\n" + tabular.textOf(blocks[first]);
        if (blocksPerFloat > 1 && first + 1 < blocks.size()) text += "\\qquad\n" + tabular.textOf(blocks[first + 1]);
        text += "\n\\end" + environment + "\n";
    }
    return text;
}

}  // namespace gfnprof::report
