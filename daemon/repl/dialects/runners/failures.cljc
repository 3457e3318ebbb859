(ns calva-bd.failures
  "Turns a failed assertion into a little data that shows what went wrong."
  (:require [calva-bd.error :as error]
            [calva-bd.print :as print]))

(def ^:private max-length 600)
(def ^:private short-length 160)
(def ^:private max-differences 6)
(def ^:private max-compared 100000)

(defn clip [text]
  (if (> (count text) max-length)
    (str (subs text 0 max-length) "… (" (count text) " characters)")
    text))

(defn- show [x]
  (try (clip (print/limited x {:length 30 :level 6}))
       (catch #?(:cljs :default :default Throwable) e (str "(printing it threw: " (ex-message e) ")"))))

(defn- string-difference [path expected actual]
  (let [at (count (take-while true? (map = expected actual)))
        from (max 0 (- at 20))
        excerpt #(str (when (pos? from) "…") (pr-str (subs % from (min (count %) (+ at 40)))) (when (> (count %) (+ at 40)) "…"))]
    {:path path :character at :expected (excerpt expected) :actual (excerpt actual)}))

(defn- differences
  "The innermost places where two values differ, lazily."
  [path expected actual]
  (let [both? #(and (% expected) (% actual))
        padded #(concat (take max-compared %) (repeat ::none))
        leaf (fn [expected actual]
               [{:path path
                 :expected (if (= ::none expected) "(nothing)" (show expected))
                 :actual (if (= ::none actual) "(nothing)" (show actual))}])]
    (cond (= expected actual) nil

          (and (both? map?) (or (not-any? record? [expected actual]) (= (type expected) (type actual))))
          (mapcat #(differences (conj path %) (get expected % ::none) (get actual % ::none))
                  (distinct (concat (keys expected) (keys actual))))

          (both? sequential?)
          (->> (map vector (range) (padded expected) (padded actual))
               (take-while (fn [[_ a b]] (not= ::none a b)))
               (mapcat (fn [[i a b]] (differences (conj path i) a b))))

          (both? set?) (leaf (set (remove #(contains? actual %) expected)) (set (remove #(contains? expected %) actual)))
          (and (both? string?) (> (count expected) 60)) [(string-difference path expected actual)]
          :else (leaf expected actual))))

(defn- compared
  "The two values of a failed (= a b)."
  [actual]
  (when (and (seq? actual) (= 'not (first actual)) (seq? (second actual)))
    (let [[head & values] (second actual)]
      (when (and (symbol? head) (= "=" (name head)) (= 2 (count values))) values))))

(defn- thrown? [x]
  (instance? #?(:cljs js/Error :default Throwable) x))

(defn- outcome [{:keys [actual] kind :type :as report}]
  (if (and (= :error kind) (thrown? actual))
    {:thrown (update (error/describe actual) :causes (partial mapv #(update % :message clip)))}
    (let [shown (when (contains? report :actual) (show actual))
          [a b :as values] (when (> (count shown) short-length) (compared actual))
          found (when values
                  (try (doall (take (inc max-differences) (differences [] a b)))
                       (catch #?(:cljs :default :default Throwable) _ nil)))]
      (if (seq found)
        {:diff (map #(update % :path show) (take max-differences found))
         :differsMore (> (count found) max-differences)}
        {:actual shown}))))

(defn name-of [v]
  (when v (str (:ns (meta v)) "/" (:name (meta v)))))

(defn describe
  "`report` is what clojure.test reports; `tests` are the running test vars, innermost first."
  [{:keys [expected message] :as report} tests contexts]
  (let [{:keys [file line]} (meta (first tests))
        said (remove empty? [contexts (when (not= message "Uncaught exception, not in assertion.") (str message))])]
    (merge {:var (name-of (first tests))
            :file file
            :testLine line
            :expected (when (some? expected) (show expected))
            :message (clip (apply str (interpose ": " said)))}
           (outcome report))))

(def max-described
  "Further failures are only counted."
  500)

(defn chosen
  "The tests among a namespace's vars that the selectors let through, in the order of their lines."
  [ns-meta interns {:keys [only]} {:keys [include exclude]}]
  (let [marked? (fn [v selectors] (some #(get (merge ns-meta (meta v)) (keyword %)) selectors))
        named? (if only (comp (set only) name-of) any?)]
    (->> (vals interns)
         (filter #(and (:test (meta %)) (named? %) (not (marked? % exclude)) (or (empty? include) (marked? % include))))
         (sort-by #(:line (meta %) 0)))))
