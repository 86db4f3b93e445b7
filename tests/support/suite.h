#pragma once

// Several QtTest classes share one program, since each program would parse and link LibTorch or Qt again.

#include <QObject>
#include <QTest>
#include <functional>
#include <memory>

namespace gfnprof::test {

bool registerSuite(const char* name, std::function<std::unique_ptr<QObject>()> make) noexcept;

/// The message of the exception that `action` throws, or an empty string.
template <typename Action>
QString errorOf(const Action& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return {};
}

}  // namespace gfnprof::test

/// Makes class NAMETest the suite NAME.
#define GFNPROF_SUITE(NAME) const bool k##NAME##Registered = registerSuite(#NAME, std::make_unique<NAME##Test>)

#define GFNPROF_VERIFY_CONTAINS(text, part)                          \
    do {                                                             \
        const QString& actualText = (text);                          \
        QVERIFY2(actualText.contains(part), qPrintable(actualText)); \
    } while (false)
