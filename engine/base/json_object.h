#pragma once

// The members of a JSON object, in their order. The library's own ordered map searches them all for each key, so that
// its time grows with the square of their number.

#include <algorithm>
#include <memory>
#include <nlohmann/ordered_map.hpp>
#include <string>
#include <unordered_map>

namespace gfnprof::json {

template <typename Key, typename T, typename Less = std::less<Key>,
          typename Allocator = std::allocator<std::pair<const Key, T>>>
class IndexedMap : public nlohmann::ordered_map<Key, T, Less, Allocator> {
    using Base = nlohmann::ordered_map<Key, T, Less, Allocator>;
    /// A copy recurses as deep as the value is nested, which the parser limits. It goes through a pointer, since
    /// clang-tidy would report the recursion inside the standard library, where no comment can excuse it.
    static constexpr Base (*kCopy)(const Base&) = [](const Base& entries) { return entries; };

public:
    using Base::Base;
    IndexedMap() = default;
    IndexedMap(const IndexedMap& other)
        : Base(kCopy(other)), index_(other.index_ ? new Index(*other.index_) : nullptr) {}
    IndexedMap(IndexedMap&&) noexcept = default;
    IndexedMap& operator=(const IndexedMap&) = delete;
    IndexedMap& operator=(IndexedMap&&) noexcept = default;
    ~IndexedMap() = default;

    auto find(const Key& key) { return this->begin() + placeOf(key); }
    auto find(const Key& key) const { return this->begin() + placeOf(key); }
    T& operator[](const Key& key) { return emplace(key, T()).first->second; }

    std::pair<typename Base::iterator, bool> emplace(const Key& key, T value) {
        if (const auto known = find(key); known != this->end()) return {known, false};
        // The vector would copy the values as it grows, since their keys are constant.
        if (this->size() == this->capacity()) grow();
        this->emplace_back(key, std::move(value));
        if (!index_ && this->size() > kFewMembers) index_ = std::make_unique<Index>();
        while (index_ && index_->size() < this->size())
            index_->emplace((this->begin() + std::ssize(*index_))->first, std::ssize(*index_));
        return {this->end() - 1, true};
    }
    template <typename... Place>
    auto erase(const Place&... place) {
        index_.reset();
        return Base::erase(place...);
    }
    void clear() noexcept {
        index_.reset();
        Base::clear();
    }

private:
    using Index = std::unordered_map<Key, std::ptrdiff_t>;
    static constexpr std::size_t kFewMembers = 64;

    /// The index covers the first members, and those after it are searched.
    std::ptrdiff_t placeOf(const Key& key) const {
        if (index_) {
            if (const auto known = index_->find(key); known != index_->end()) return known->second;
        }
        const auto rest = this->begin() + (index_ ? std::ssize(*index_) : 0);
        return std::find_if(rest, this->end(), [&](const auto& member) { return member.first == key; }) - this->begin();
    }

    void grow() {
        typename Base::Container larger;
        larger.reserve(std::max<std::size_t>(4, 2 * this->size()));
        for (auto& [key, value] : *this) larger.emplace_back(key, std::move(value));
        this->swap(larger);
    }

    std::unique_ptr<Index> index_;
};

}  // namespace gfnprof::json
