(ns calva-bd.adopt
  "Makes entries for a namespace that someone else has loaded, without evaluating its forms again."
  (:require [calva-bd.effects :as effects]
            [calva-bd.host :as host]
            [calva-bd.ledger :as ledger :refer [ledger]]
            [calva-bd.tables :as tables]
            [calva-bd.values :as values]))

;;; Registrations

(defn- claim [place & path]
  (let [effect (assoc place :path (vec path) :old effects/absent)]
    (assoc effect :new (effects/current effect))))

(defn- place-named [sym]
  (when (symbol? sym)
    (let [v (resolve sym)]
      (when (var? v) (effects/place-of v)))))

(defn- extension-claims [protocol-symbol type-symbol]
  (when-let [{protocol :target :as place} (place-named protocol-symbol)]
    (let [type (eval (get #?(:cljs '{string js/String number js/Number boolean js/Boolean object js/Object
                                     array js/Array function js/Function default :default}
                             :bb '{Object :default}
                             :clj {})
                          type-symbol
                          type-symbol))]
      ;; An interpreter's protocol is a set of multimethods.
      (if (:methods protocol)
        (let [method-places (keep #(place-named (symbol (str (:ns protocol)) (name %))) (keys (:sigs protocol)))]
          (filter #(not= effects/absent (:new %))
                  (cons (claim place (if (nil? type) "nil" (str type))) (map #(claim % type) method-places))))
        [(claim place type)]))))

(defn- registry-claims
  "A form such as (register ::key …) is taken to have made what an atom holds under that key."
  [n k]
  (for [{:keys [kind target] :as place} (effects/places n)
        :when (and (= :atom kind) (map? @target) (not (sorted? @target)))
        path (cons [k] (for [[group inner] (take 20 @target) :when (and (map? inner) (not (sorted? inner)))] [group k]))
        :let [effect (apply claim place path)]
        :when (and (not= effects/absent (:new effect))
                   (or (qualified-ident? k) (not= :data (values/holds [(:new effect)]))))]
    effect))

(defn- claims [n [head first-argument & more]]
  (let [named (remove coll? more)]
    (case (when (symbol? head) (name head))
      "defmethod" [(claim (place-named first-argument) (eval (first more)))]
      "extend-protocol" (mapcat #(extension-claims first-argument %) named)
      ("extend-type" "extend") (mapcat #(extension-claims % first-argument) named)
      "derive" [(claim (effects/derivations) (mapv eval [first-argument (first more)]))]
      "use-fixtures" #?(:cljs nil
                        :default [(claim (effects/fixtures-of n)
                                         (keyword "clojure.test" (str (name first-argument) "-fixtures")))])
      "fdef" (registry-claims n (symbol (resolve first-argument)))
      (when (keyword? first-argument) (registry-claims n first-argument)))))

(defn- nested-claims
  "Those of the methods and extensions inside a `do`, a `let` or the like."
  [n code]
  (for [form (rest (tree-seq coll? seq code))
        :when (and (seq? form) (symbol? (first form)) (re-find #"^(defmethod|extend.*|derive)$" (name (first form))))
        effect (effects/quietly #(doall (claims n form)))
        :when (not= effects/absent (:new effect))]
    effect))

(defn- registered
  "The methods or extensions in a place for which (keep? functions) holds."
  [{:keys [kind target] :as place} keep?]
  (for [[k x] (case kind :method (methods target) :extension (host/extensions target) nil)
        :when (keep? (if (map? x) (vals x) [x]))]
    (claim place k)))

(defn- compiled-in [n]
  (fn [functions] (some #(host/compiled-in? n %) functions)))

(defn- swept
  "The registrations that a text which we do not have has left behind."
  [n]
  (concat (for [k effects/fixture-keys :when (contains? (meta n) k)]
            (claim (effects/fixtures-of n) k))
          (mapcat #(registered % (compiled-in n)) (effects/places n))))

;;; Forms that are as good as their unknown older text

(defn- same-protocol? [protocol form]
  (let [shape (fn [[method-name & parts]] [method-name (set (map count (filter vector? parts)))])]
    (and (= (boolean (:extend-via-metadata protocol)) (boolean (some #{:extend-via-metadata} form)))
         (= (set (map shape (filter seq? form)))
            (set (map #(shape (cons (:name %) (:arglists %))) (vals (:sigs protocol))))))))

(defn- worth-keeping? [n {:keys [holds names]} [head form-name & more :as form]]
  (let [meaning (get-in names [:names form-name])
        value (when (var? meaning) @meaning)
        initial (last more)]
    (cond (= :resource holds) true
          (host/protocol? value) (same-protocol? value form)
          (host/reference? value) (and (seq? initial) (contains? #{[nil] [{}] [[]] [#{}] [0] [false]} (rest initial)))
          (= 'defrecord head) (and (host/bare-record? meaning)
                                   (= more (:arglists (meta (ns-resolve n (symbol (str "->" form-name))))))))))

;;; Entries

(defn- names-of
  "By name, and with them the vars that were defined on the same line. For an unchanged file, all those in its lines.
  A var that was interned has no line."
  [n own {:keys [defines interns file line end]} unchanged?]
  (let [interned? #(and interns unchanged? (var? %) (not (:line (meta %))))
        named (tables/select own (fn [sym x] (or (some #{(str sym)} defines) (interned? x))))
        lines (set (keep (comp :line meta) (vals (tables/own-vars n named))))]
    (tables/add named
                (tables/select own (fn [_ x]
                                     (when-let [at (and (var? x) (:line (meta x)))]
                                       (and (.endsWith (.replace (str (:file (meta x))) "\\" "/") file)
                                            (if unchanged? (<= line at end) (lines at)))))))))

(defn- namesake?
  "Whether a claim rests only on a plain key, in an atom other than those that the form is known to change."
  [mutates {:keys [kind path] v :var}]
  (and (= :atom kind) (simple-ident? (peek path)) (seq mutates) (not-any? #{(str (symbol v))} mutates)))

(defn- entry-for [n own {:keys [text line end kind mutates] :as form} unchanged?]
  (let [code (some-> text effects/read-form)
        claimed (when (seq? code)
                  (concat (when (= "effect" kind) (effects/quietly #(doall (claims n code)))) (nested-claims n code)))
        effects (vec (remove #(namesake? mutates %) claimed))
        entry (-> (select-keys form [:id :label :kind :file :line :once?])
                  (assoc :compiled {:line line :end end} :assumed true :mutates (when (empty? effects) mutates)
                         :reversals (when unchanged? (effects/reversals n form)))
                  (ledger/with-names n (if (= "header" kind) {} (names-of n own form unchanged?)))
                  (ledger/with-effects effects nil))]
    (cond (or (not-every? (set (:defines entry)) (:sure form)) (some #(= effects/absent (:new %)) effects))
          (assoc entry :stale :missing)

          (or unchanged? (and (seq? code) (worth-keeping? n entry code))) entry
          :else (assoc entry :stale :unknown))))

(defn- mark-typed-in
  "Finds the vars of an unchanged file that have been defined again by hand."
  [own-file? entry]
  (let [typed (for [v (keys (:seen entry))
                    :when (and (not (own-file? (:file (meta v))))
                               (host/typed-in? v own-file?)
                               (values/replaceable? @v))]
                (str (symbol v)))]
    (cond-> entry (seq typed) (assoc :stale :redefined :redefined (vec typed)))))

(defn- mark-unfinished
  "A load that broke off has not run the forms after that place."
  [entries]
  (let [[done left] (split-with #(not= :missing (:stale %)) entries)]
    (concat done (map #(cond-> % (empty? (:defines %)) (assoc :stale :missing)) left))))

(defn- leftover
  "An entry for what an older text defined. No form matches it, so the next load takes it back."
  [n unclaimed own-file? in-comments]
  (let [names (tables/select unclaimed (fn [sym x] (and (not (some #{(str sym)} in-comments))
                                                        (or (not (var? x)) (own-file? (:file (meta x)))))))]
    (-> (ledger/with-names {:id "leftover" :label "" :stale :unknown} n names)
        (ledger/with-effects (vec (swept n)) nil))))

(defn- adopt! [{:keys [path layout forms unchanged inComments] lib :name}]
  (let [n (the-ns (symbol lib))
        table (host/table n)
        own (tables/select (dissoc table :aliases :refers :refer)
                           (let [types (tables/types n table)] (fn [sym x] (or (host/own-var? n x) (get types sym)))))
        entries (binding [*ns* n] (mapv #(entry-for n own % unchanged) forms))
        _ (ledger/update-namespace! n assoc :entries entries)
        own-file? (ledger/own-file? n)
        unclaimed (tables/without own (ledger/owned-table n))
        header (count (take-while #(not= "header" (:kind %)) entries))
        entries (assoc-in entries [header :names] (tables/without table own))
        entries (if unchanged
                  (mark-unfinished (map #(mark-typed-in own-file? %) entries))
                  (conj entries (leftover n unclaimed own-file? inComments)))
        arrival (merge {:turn 0 :round 0} (select-keys (get-in @ledger [:arrivals n]) [:turn :round]))]
    (ledger/update-namespace! n merge {:path path
                                       :layout (when unchanged layout)
                                       :whole? true
                                       :entries (mapv #(ledger/revised (merge % arrival)) entries)})))

(defn- claim-the-rest!
  "A form that extends something through a macro or a loop does not show what it has made. It is taken to have made
  all that no other form has, of the multimethods and protocols that it names. Of a library's, that is only what was
  compiled in its namespace."
  [claimed {:keys [forms] lib :name}]
  (let [n (the-ns (symbol lib))]
    (doseq [[index {:keys [named]}] (map-indexed vector forms)
            :when (and (seq named) (empty? (:effects (get (ledger/entries n) index))))
            :let [effects (for [sym (map symbol (distinct named))
                                effect (registered (effects/quietly #(place-named sym))
                                                   (if (ledger/own-var? sym) any? (compiled-in n)))
                                :when (not (claimed (effects/slot effect)))]
                            effect)]
            :when (seq effects)]
      (ledger/update-entry! n index #(ledger/with-effects (dissoc % :mutates) (vec effects) nil)))))

(defn adopt
  "A namespace is `unchanged` when the forms are those that it was loaded from."
  [{:keys [known namespaces]}]
  (host/as-one-load
   (fn []
     (run! adopt! namespaces)
     (let [claimed (set (mapcat (comp :slots peek) (ledger/all-entries)))]
       (run! #(claim-the-rest! claimed %) (filter :unchanged namespaces)))
     (ledger/news known))))
